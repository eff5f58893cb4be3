import os
import shutil

# Without a GPU, Triton runs its kernels in Python. It must be told before anything imports it.
if not shutil.which("nvidia-smi"):
    os.environ.setdefault("TRITON_INTERPRET", "1")
