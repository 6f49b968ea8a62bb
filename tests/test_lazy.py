import threading
from concurrent.futures import ThreadPoolExecutor

from app.lazy import cached_property


def test_two_instances_work_out_a_property_at_the_same_time_and_once():
    both = threading.Barrier(2, timeout=10)

    class Frame:
        @cached_property
        def arrival(self):
            return both.wait()

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(lambda frame: (frame.arrival, frame.arrival), [Frame(), Frame()])) == [
            (0, 0),
            (1, 1),
        ]
