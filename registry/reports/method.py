"""The note of method, in plain words, for the parts that a report has."""

from registry.core.report_request import BUSINESSES, NAMES, SITES
from registry.reports.figures import Report
from registry.store.dimensions import DIMENSIONS

_VISITS = (
    "Each name on the list is visited, and up to ten of its pages are read. A name is active when a working site was "
    "read, parked when it answers with no site of its own, and has no site when nothing is there. When we could not "
    "tell, it is unseen. Unseen names may have sites too, so counts of sites are lower bounds."
)
_CLASSES = (
    "Word lists and a support vector machine each classify an active site, and their answers are combined. A "
    "reviewer's label replaces the machine's answer. Sites with too little text, or in a language that we cannot read, "
    "are counted apart. Sectors are the sections of NACE Rev. {}."
)
_ALIASES = (
    "Names are one site when one forwards to another's home page, both end on one page, or their text is the same."
)
_UNITS = {
    NAMES: "The unit is the name: a site with three names counts three times.",
    SITES: f"The unit is the site. {_ALIASES}",
    BUSINESSES: f"The unit is the business. {_ALIASES} Sites that show one VAT number are one business, counted under "
    "one of them. A site that shows none counts as a business of its own.",
}
_CORRECTION = (
    "Corrected figures come from an audit: a random sample of active and parked names, stratified by the machine's "
    "answer and score, which reviewers label without seeing that answer. Each answer is weighted by how many listed "
    "names it stands for. The 95% intervals allow for sites that the sample may have missed, but not for reviewers' "
    "mistakes or unseen names. Labels from the queue of disagreements play no part."
)
_CHANGES = (
    "Changes are of names, and of the machine's answers: labels play no part, and a site that is counted apart is "
    "under its guess. What a new model or dictionaries changed in the same text is shown apart from change in the web, "
    "and so are names that came into or went out of our sight."
)
_ESTIMATE = (
    "A crowded host's names are visited in random order, so those reached are a random sample of it. The estimate "
    "weights each by the names that it stands for. Names whose address is not yet known are a random part of the list. "
    "Unseen names stay a status of their own, and are in no category. The 95% intervals allow for this sampling, and "
    "not for the classifiers' errors."
)
_REGISTER = (
    "A business in the register has a site when an active site shows its VAT number. Sites that show none, and sites "
    "under other top-level domains, are missed, so these shares are lower bounds. A site's sector is the "
    "classifier's, so a disagreement may be our mistake."
)
_ARCHIVE = "Archive records are in no figure of a night. A domain's category is its latest, applied to every year."


_USES = (
    "A name is in use if it has a site, forwards to one or to a platform, or has no site but an MX record. Mail, SPF, "
    "DMARC, DNSSEC and IPv6 are what DNS says: no mail server is contacted and no signature is checked."
)
_TRENDS = (
    "A night's totals are kept when it ends, so later labels and models do not alter them. Nights from before totals "
    "were kept are filled in from the history, which has no labels."
)


def method(report: Report) -> list[str]:
    parts: list[tuple[object, str]] = [
        (report.night, _VISITS),
        (True, _CLASSES.format(report.nace)),
        (report.night, _UNITS[report.count]),
        (report.night, _USES),
        (report.headline_estimate, _ESTIMATE),
        (report.audit, _CORRECTION),
        (report.changes, _CHANGES),
        (len(report.trends.nights) > 1, _TRENDS),
        *((True, DIMENSIONS[table.by].note) for table in report.breakdowns if table.by in DIMENSIONS),
        (report.register, _REGISTER),
        (report.archive, _ARCHIVE),
    ]
    return [text for present, text in parts if present and text]
