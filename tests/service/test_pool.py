"""Whose call goes next, on a clock that only the calls move."""

import threading

import pytest

from benchmarks.serving import until
from panelwright import Cancelled
from panelwright.service.workers.pool import Pool


class Stage:
    def __init__(self):
        self.time, self.order, self.threads = 0, [], []
        self.pool = Pool(["worker"], bool, lambda: self.time)

    def story(self, letter, calls, arrivals=None):
        """Makes calls of ten seconds. `arrivals` maps a call to the story that arrives during it."""
        share = self.pool.share()

        def work():
            for number in range(calls):
                with self.pool.lend(share, lambda: None):
                    self.order.append(letter)
                    self.time += 10
                    if arrival := (arrivals or {}).get(number):
                        other = self.story(*arrival)
                        until(lambda other=other: other.waiting)
            self.pool.rest(share)

        self.threads.append(threading.Thread(target=work))
        self.threads[-1].start()
        return share

    def played(self):
        for thread in self.threads:
            thread.join()
        return "".join(self.order)


def test_an_edit_waits_for_one_call_of_a_book_and_then_runs_to_its_end():
    stage = Stage()
    stage.story("b", 30, {19: ("e", 5)})
    assert stage.played() == "b" * 20 + "e" * 5 + "b" * 10


def test_two_books_take_turns_and_neither_waits_long():
    stage = Stage()
    stage.story("a", 60, {9: ("b", 60)})
    middle = stage.played()[20:100]
    assert abs(middle.count("a") - middle.count("b")) <= 6
    assert "a" * 8 not in middle
    assert "b" * 8 not in middle


def test_a_story_that_is_stopped_in_the_line_leaves_it():
    def stopped():
        if second.waiting and pool.busy:
            raise Cancelled("Stopped.")

    pool = Pool(["worker"], bool)
    first, second = pool.share(), pool.share()
    with pool.lend(first, lambda: None), pytest.raises(Cancelled), pool.lend(second, stopped):
        pass
    pool.rest(first)
    assert (pool.busy, second.waiting) == (0, 0)
