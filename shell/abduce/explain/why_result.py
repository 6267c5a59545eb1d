"""`why` for the results, or for any claim about a case."""

from collections.abc import Sequence

from abduce.cases.claims import Claim
from abduce.engine.gc_pause import collection_paused
from abduce.engine.inquiry import Inquiry
from abduce.engine.results import applies, is_result
from abduce.explain.account import Account, Accounts
from abduce.explain.basis import aim_at
from abduce.explain.tree import Explanation, Step
from abduce.explain.why_not import why_not
from abduce.model.formulas import Is, Known


@collection_paused()
def why_result(inquiry: Inquiry, claims: Sequence[Claim] | None = None, level: int = 0) -> Explanation:
    """Of the claims, or else of all the goals. Each level opens the reasons a step further."""
    case, say = inquiry.case, inquiry.case.model.language.say
    is_of_all = claims is None
    if claims is None:
        goals = [goal for goal in inquiry.goals if applies(case, goal) is not False] or inquiry.goals
        claims = [Claim(goal, "", False, Known(goal)) for goal in goals]
    accounts = Accounts(case, [claim.variable for claim in claims])
    roots: list[Step] = []
    for claim in claims:
        name, is_condition = claim.variable, case.model.variables[claim.variable].type.is_condition
        is_whole = isinstance(claim.condition, Known) or is_condition
        if not (is_whole or is_result(case, claim) or case.holds(claim.condition)):
            if len(claims) == 1:
                return why_not(accounts, claim)
            is_whole = True
        if isinstance(claim.condition, Is) and not is_whole:
            roots.append(accounts.of(aim_at(case, name, claim.value, claim.negated)))
        else:
            roots += accounts.of_result(name)
    for name, assumed in inquiry.assumptions().items() if is_of_all else ():
        text = say("Assumed: {claim}", claim=assumed)
        roots.append(Step("default", text, facts={"variables": [name]}))
    account = Account(accounts, *roots, depth=level)
    if level and not any(line.remark for line in account.opened(level - 1).lines()):
        return Explanation(Step("note", say("There is nothing deeper. `how` shows the full working.")))
    return account
