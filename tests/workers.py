import threading
from concurrent.futures import ThreadPoolExecutor

from engine.training.trainer import train


class ThreadWorker:
    """A second kind of worker, which starts in no time."""

    def __init__(self):
        self.alive, self.pool, self.stop = True, ThreadPoolExecutor(1), threading.Event()

    def train(self, folder):
        self.stop.clear()
        return self.pool.submit(lambda: train(folder, interrupt=self.stop.is_set).state)

    def interrupt(self):
        self.stop.set()

    def close(self):
        self.interrupt()
        self.pool.shutdown()
        self.alive = False
