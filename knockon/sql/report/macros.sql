create macro in_period(day) as day >= span_start() and day < span_end();
