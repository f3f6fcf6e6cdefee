from ridgelab.model.where import describe as describe
