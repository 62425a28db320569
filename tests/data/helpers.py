import pytest

from reportgen.config.source import DataConfig
from reportgen.config.variable import VariableConfig
from reportgen.data.reading import open_source
from reportgen.data.table import Wanted
from reportgen.errors import InputError


def opened(names="", kinds=None, frame=None, parameters=None, variables=None, **keys):
    settings = {name: VariableConfig(**given) for name, given in (variables or {}).items()}
    wanted = Wanted(dict.fromkeys(names.split(), "config, line 3"), kinds=kinds or {}, settings=settings)
    return open_source(DataConfig(**keys), wanted, frame=frame, parameters=parameters or {})


def read(names, **options):
    return opened(names, **options).read()


def refusal(action, *arguments, **options):
    with pytest.raises(InputError) as caught:
        action(*arguments, **options)
    return str(caught.value)


def cells(series):
    return [None if value != value else value for value in series]


def levels(series):
    return list(series.cat.categories)
