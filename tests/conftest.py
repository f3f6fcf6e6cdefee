import gc
import os

from hypothesis import settings

os.environ["LANGUAGE"] = "en"

# The libraries and the tests themselves are many lasting objects, which the collector would keep searching.
gc.set_threshold(50_000)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
