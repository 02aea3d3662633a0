"""Setting the losses that a study's gate allows."""

from benchsite.accounts.models import User
from results.analysis import budgets
from results.analysis.dataset import StoredBudget
from results.models import Budget, Study
from results.studies.activity import record
from results.studies.locks import changing


def budgets_of(study: Study) -> tuple[StoredBudget, ...]:
    return tuple(
        StoredBudget(it.limit_pct, it.category or None, it.metric or None, it.at_least, it.at_most)
        for it in study.budgets.all()
    )


def budget_set(
    *,
    study: Study,
    actor: User,
    limit_pct: float | None = None,
    category: str = "",
    metric: str = "",
    at_least: float | None = None,
    at_most: float | None = None,
) -> Budget:
    """It replaces an earlier budget on the same thing."""
    # Refuses what the gate could not use.
    usable = budgets.Budget(limit_pct, category or None, metric or None, at_least, at_most)
    limits = {"limit_pct": limit_pct, "at_least": at_least, "at_most": at_most}
    with changing(study):
        budget, _ = study.budgets.update_or_create(
            category=category, metric=metric, defaults=limits
        )
        record(study, actor, "set", f"a budget of {usable.text()}: {budget}")
    return budget


def budget_delete(*, budget: Budget, actor: User) -> None:
    with changing(budget.study):
        record(budget.study, actor, "removed", f"a budget: {budget}")
        budget.delete()
