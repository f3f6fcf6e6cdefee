from ridgelab.fitting.saved.files import predict as predict
