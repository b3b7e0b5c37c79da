import os
import warnings

# asyncssh draws this from cryptography as it is imported, here and in the probes that we start.
warnings.filterwarnings("ignore", "DSA is deprecated")
os.environ["PYTHONWARNINGS"] = "ignore:DSA is deprecated"
