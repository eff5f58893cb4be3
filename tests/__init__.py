import os

import torch

# Without a GPU, Triton runs its kernels in Python. It must be told before anything imports it.
if not torch.cuda.is_available():
    os.environ.setdefault("TRITON_INTERPRET", "1")
