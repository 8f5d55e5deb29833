"""Errors, limits, and reading and writing users' files: what every other package needs. It is not public."""

from morpork.common._configs import parse_settings, read_config, shipped, with_settings
from morpork.common._errors import InputError, MorporkError, quoted
from morpork.common._folders import check_claimable, claimed
from morpork.common._models import (
    AnyModel,
    Model,
    keyed_by,
    problems_in_words,
    refuse_newer,
    sized,
    validated,
    whole,
)
from morpork.common._names import Names, distinct, folded, unknown, value_of
from morpork.common._processes import MAX_WORKERS, for_parent, packed_work, started, sudden_end, unpacked_work
from morpork.common._reading import MAX_FILE_BYTES, check_nesting, parsed, read_file, user_path
from morpork.common._torchrun import cores_at_hand, has_several_ranks
from morpork.common._values import checked_seed, listed, printable, whole_number
from morpork.common._workers import Workers
from morpork.common._writing import refuse_to_overwrite, write_atomically
