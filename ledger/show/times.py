"""The former home of this name."""

from ...common.times import moment as moment
