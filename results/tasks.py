from celery import shared_task

from results.intake import pipeline
from results.services import report_queue


@shared_task
def parse_upload(upload_id: int) -> None:
    pipeline.process_with_others(upload_id)


@shared_task
def sweep() -> None:
    pipeline.sweep()


@shared_task
def render_report(report_id: int) -> None:
    report_queue.process(report_id)


@shared_task
def sweep_reports() -> None:
    report_queue.sweep()
