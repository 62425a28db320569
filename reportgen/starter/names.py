"""What a column's name suggests. Each pattern is matched against the name's words, in lower case, joined by spaces."""

import re
from functools import cache


@cache
def words(name: str) -> tuple[str, ...]:
    """SalePrice, sale_price and sale.price2 all start with the same two."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return tuple(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


def says(pattern: str, name: str) -> bool:
    return re.search(pattern, " ".join(words(name))) is not None


def bases(name: str) -> set[str]:
    """The names that this one could be a log or a power of: wage for lwage, and age for agesq."""
    found = {re.sub(rf"(?i)^{prefix}[_. ]?", "", name) for prefix in ("l", "ln", "lg", "log", "sqrt")}
    return {*found, re.sub(r"(?i)[_. ]?(sq|squared|cubed|log|ln)$", "", name)} - {name}


def _any(choices: str) -> str:
    return f"(?:{'|'.join(choices.split())})"


def _whole(choices: str) -> str:
    return f"^{_any(choices)}$"


def _last(choices: str) -> str:
    return rf"\b{_any(choices)}$"


def _word(choices: str) -> str:
    return rf"\b{_any(choices)}\b"


ID = "|".join(
    [_last("id ids idcode identifier uuid guid rownames? ssn isbn cusip gvkey permno seqn"), r"^(id|unnamed)\b|^$"]
)
# Such as userid, if it holds text or whole numbers.
GLUED_ID = (
    r"^(?!\w*(aid|oid|acid|lipid|valid|morbid|covid)$)"
    r"(?!(bid|kid|mid|humid|solid|liquid|fluid|rapid|hybrid|grid|arid)$)\w+idn?$"
)
# These need values that look like ids too: an index may be of prices, and a number may be a count.
MAYBE_ID = "|".join(
    [
        _last("key no nr num number serial phone"),
        _whole("index idx row obs"),
        r"^\w{3,}(num|no|nr)$|^id(?!e|l|i)\w+$|^(sch|stu|pat|subj|hh|fam|firm|cust|emp)\w*id",
    ]
)
UNIT = _whole(
    "subject subj participant respondent patient person individual ind pupil firm company store shop branch customer "
    "client account user employee worker teacher prof household hh country state county province district city town "
    "village municipality neighbou?rhood community tract site cent(er|re) clinic station herd litter animal rat mouse "
    "fish bird chick cow dog tree plant plot block batch plate cluster psu team player item rater judge study unit"
).replace("$", "( name)?$")
# Also years of schooling, the size of a family and the like.
MAYBE_UNIT = _whole("school class classroom family child student hospital mother case sample pair")
CODE = "|".join(
    [
        _word("zip zipcode postcode postal plz fips naics nace isco isic icd iso"),
        r"(code|fips?)( \d)?$|^\w{0,3}sic( \d)?$|" + r"(psu|stra|strata|stratum)$",
    ]
)
NOMINAL = _last(
    "region race ethnicity ethnic occupation occ industry sector type group category marital religion party species "
    "colou?r brand department dept division location method treatment treat trt arm condition variety status"
)
COORDINATE = _word("lat lon lng latitude longitude easting northing utm\\w* [xy]?coord\\w*")
SAMPLING_WEIGHT = "|".join(
    [
        r"^(survey|svy|sampl\w*|samp|pop|final|fnl|fin|person|per|hh|household|design|post ?strat|ps|ip|[pfa]) ?"
        r"(weights?|wght|wgt|wt)( ?\d+)?$",
        r"^wt ?(mec|int|ss|fin)|" + _whole("pw ipw iptw fpc wgt wght weights"),
    ]
)
WEIGHT = _whole("weight wt")
FREQUENCY = _whole("freq frequency")

YEAR = r"year|\b(yr|fy)|yr\b|" + _word("time date season cohort period born built")
PERIOD = _whole("year yr fyear date period wave t trend timestamp datetime") + "|" + _last("date timestamp")
SEASON = r"^(mo|month|day) (sold|of)\b|" + _whole("month mon quarter qtr weekday dow season week day hour")
MAYBE_PERIOD = _whole("time visit occasion round session days weeks months years")
DURATION = r"^((s|f|fu|surv|survival|event)? ?time|time to \w+|duration|spell|dur|follow ?up|survival|surv|start|stop)$"
EVENT = _whole("event status death died dead delta fail(ed|ure)? relapse fustat")
FOLLOW_UP = r"^cens|^(survived|alive|entry|exit)$"

OUTCOME = _whole("y outcome target response resp depvar") + r"|^(outcome|target|response|dependent) var"
USUAL_OUTCOME = _last(
    "[lr]?price l?wages? l?salary earnings revenue sales profit claims charges yield "
    "churn(ed)? attrition default(ed)? survived died death fraud converted deny denied approved admit(ted)?"
)
LIKELY_OUTCOME = _word(
    "mortality rating satisfaction price wages? salary earnings income revenue sales cost spend "
    "amount value rate count total score result "
    "class label status event vote choice success deaths? cases visits diagnosis growth loss return"
)
BACKGROUND = _word(
    "age sex gender male female race ethnicity black white hispanic married educ education region group type "
    "pop population name"
)
TREATMENT = (
    _whole("treat treated treatment trt tx rx arm dose intervention condition") + r"|^(treatment|study) (group|arm)$"
)
PRODUCT = r"[a-z]{2} x [a-z]{2}"
LOGGED = r"^(log|ln|lg)|\b(log|ln)$"
FROM_A_MODEL = _word("resid residuals? fitted predicted yhat")
RATIO = _word("per rate ratio share pct percent")
