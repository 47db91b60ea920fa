from goap.agent.event_stream import LazyEventBuffer
from goap.simulation.demos.woodcutter import Camp


def test_buffer_gives_what_any_subscriber_gets_whoever_comes_and_goes():
    def play(subscriber):
        camp, leave = Camp(2), []
        camp.crowd.subscribe(subscriber)
        for tick in range(200):
            if tick % 40 == 10:
                leave.append(camp.crowd.subscribe(lambda _: None))
            elif tick % 40 == 30:
                leave.pop()()
            camp.update(0.1, camp.crowd.tick(0.1))

    buffer, log = LazyEventBuffer(), []
    play(buffer)
    play(log.append)
    assert (list(buffer), buffer.count) == (log, len(log))
