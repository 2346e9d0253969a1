-- Each leg's inherited minutes, by the flight and the airport where they arose.
-- Reads: delay_traces, split_delays
-- Variables: span_start
select
    leg.flight_date,
    leg.carrier,
    leg.flight_number,
    leg.origin,
    leg.dest,
    delay_traces.leg_id - delay_traces.source_id as legs_back,
    delay_traces.is_en_route,
    delay_traces.inherited_min,
    if(delay_traces.is_en_route, began.dest, began.origin) as source_airport,
    began.flight_date as source_flight_date,
    began.flight_number as source_flight_number,
    began.origin as source_origin,
    began.dest as source_dest
from delay_traces
inner join split_delays as leg on delay_traces.leg_id = leg.leg_id
inner join split_delays as began on delay_traces.source_id = began.leg_id
where leg.flight_date >= span_start()
