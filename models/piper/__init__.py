import os

# Else onnxruntime keeps a device id and reports its use to Microsoft. It reads this as it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
