"""How large an input may be. Each limit is far above real use."""

from residlab.errors import InputError

MAX_COLUMNS = 10_000
MAX_CELL = 1_000_000  # characters
MAX_LINE = 32 << 20  # bytes
MAX_UNPACKED = 16 << 30
# Real tables shrink about 3 to 30 times. Small files may shrink as much as they like.
MAX_SHRINKAGE = 200
ALWAYS_UNPACKED = 256 << 20


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(
            f"The table has {count:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep the actual and predicted values and the columns that may explain the error."
        )


def check_unpacked(unpacked: int, packed: int) -> None:
    if unpacked > min(MAX_UNPACKED, max(ALWAYS_UNPACKED, MAX_SHRINKAGE * packed)):
        raise InputError(
            f"The file unpacks to more than the limit: {MAX_UNPACKED >> 30} GB, or "
            f"{MAX_SHRINKAGE} times its own size once past {ALWAYS_UNPACKED >> 20} MB. "
            "If it really is a table, save it as plain CSV."
        )


def cell_too_long() -> InputError:
    return InputError(
        f"A cell is longer than the limit of {MAX_CELL:,} characters, or a line than "
        f"{MAX_LINE >> 20} MB. Look for a quote that is never closed, or drop the long column."
    )
