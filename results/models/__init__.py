from results.models.judgements import Acknowledgement, Budget, Dismissal
from results.models.labels import (
    Attribute,
    Combination,
    Condition,
    FormerLabels,
    FormerName,
    Guest,
    Host,
    Label,
    Load,
    State,
    Target,
)
from results.models.measurements import Measurement, Run, Series, SystemFacts, ValueBlock
from results.models.metrics import Metric, Workload
from results.models.notifications import Message, Standing, Subscription
from results.models.reports import ReportChoices, SavedReport, ShareLink
from results.models.studies import Activity, Membership, Role, Study
from results.models.teamwork import Invitation, Note
from results.models.uploads import Attachment, Member, Upload
from results.models.windows import Window
