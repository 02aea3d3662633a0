from django.urls import path

from benchsite.base.routes import STUDY
from results.uploads.api import evidence, labels, mappings, rereading, uploads

urlpatterns = [
    path(f"{STUDY}uploads/", uploads.UploadList.as_view(), name="uploads"),
    path("uploads/<int:pk>/", uploads.UploadDetail.as_view(), name="upload"),
    path("uploads/<int:pk>/members/", uploads.UploadMembers.as_view(), name="upload-members"),
    path("uploads/<int:pk>/file/", uploads.UploadFile.as_view(), name="upload-file"),
    path(f"{STUDY}uploads/labels/", labels.SuggestedLabels.as_view(), name="upload-labels"),
    path(f"{STUDY}uploads/reread/", rereading.Reread.as_view(), name="reread"),
    path(f"{STUDY}inventory/", evidence.InventoryView.as_view(), name="inventory"),
    path(f"{STUDY}reading/", rereading.ReadingOptions.as_view(), name="reading"),
    path("uploads/<int:pk>/mapping/", mappings.UploadMapping.as_view(), name="upload-mapping"),
    path(f"{STUDY}mappings/", mappings.SavedMappings.as_view(), name="mappings"),
    path(f"{STUDY}mappings/<slug:signature>/", mappings.SavedMapping.as_view(), name="mapping"),
    path(f"{STUDY}attachments/", evidence.AttachmentList.as_view(), name="attachments"),
    path("attachments/<int:pk>/", evidence.AttachmentDetail.as_view(), name="attachment"),
    path("attachments/<int:pk>/file/", evidence.AttachmentFile.as_view(), name="attachment-file"),
    path(f"{STUDY}system-facts/", evidence.FactsList.as_view(), name="system-facts"),
    path("system-facts/<int:pk>/", evidence.FactsDetail.as_view(), name="system-fact"),
]
