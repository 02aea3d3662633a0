from django.urls import path

from benchsite.base.routes import STUDY
from results.studies.api import invitations, members, notes, studies

urlpatterns = [
    path("studies/", studies.StudyList.as_view(), name="studies"),
    path(STUDY, studies.StudyDetail.as_view(), name="study"),
    path(
        "people/invitations/", invitations.PortalInvitationList.as_view(), name="people-invitations"
    ),
    path(
        "people/invitations/<int:pk>/",
        invitations.PortalInvitationDetail.as_view(),
        name="people-invitation",
    ),
    path(f"{STUDY}members/", members.MemberList.as_view(), name="members"),
    path("members/<int:pk>/", members.MemberDetail.as_view(), name="member"),
    path(f"{STUDY}invitations/", invitations.InvitationList.as_view(), name="invitations"),
    path("invitations/<int:pk>/", invitations.InvitationDetail.as_view(), name="invitation"),
    path("invitations/accept/", invitations.InvitationAccept.as_view(), name="invitation-accept"),
    path(f"{STUDY}notes/", notes.NoteList.as_view(), name="notes"),
    path("notes/<int:pk>/", notes.NoteDetail.as_view(), name="note"),
    path(f"{STUDY}activity/", notes.ActivityList.as_view(), name="activity"),
    path(f"{STUDY}copy/", studies.StudyCopy.as_view(), name="study-copy"),
]
