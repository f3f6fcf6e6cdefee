from ridgelab.study.rivals import by_trace_rule as by_trace_rule
