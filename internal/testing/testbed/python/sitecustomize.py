"""Makes gcloud's runs cheap. Python loads this before gcloud starts."""

import gc
import time

# gcloud builds tens of thousands of classes and exits within a second.
gc.disable()

# Its progress spinner holds a finished command back for a second.
_sleep = time.sleep
time.sleep = lambda seconds: _sleep(seconds / 20)
