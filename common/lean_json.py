"""The former home of these names."""

from .json_types import is_array as is_array
from .json_types import is_object as is_object
from .lean import loads as loads
