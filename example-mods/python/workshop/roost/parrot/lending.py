"""Lets a handler give back the player or target that it was lent.

A borrow must be dropped before its call returns. componentize-py 0.25 drops those of an
`async` export just after, which traps, and it drops them again if the handler already has.
"""

import componentize_py_runtime

NO_BORROWS = 0


def leave_to_handlers() -> None:
    """From now on, each handler must drop its own borrows, as in `with player:`."""
    task_return = componentize_py_runtime.call_task_return

    def without_borrows(index: int, borrows: int, result: object) -> None:
        task_return(index, NO_BORROWS, result)

    componentize_py_runtime.call_task_return = without_borrows
