from ridgelab.fitting.estimators.trace import trace_span as trace_span
