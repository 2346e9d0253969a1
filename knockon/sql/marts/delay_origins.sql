select
    leg.flight_date,
    leg.carrier,
    leg.flight_number,
    leg.origin,
    leg.dest,
    traces.leg_id - traces.source_id as legs_back,
    traces.is_en_route,
    traces.inherited_min,
    if(traces.is_en_route, began.dest, began.origin) as source_airport,
    began.flight_date as source_flight_date,
    began.flight_number as source_flight_number,
    began.origin as source_origin,
    began.dest as source_dest
from traces
inner join split_delays as leg on traces.leg_id = leg.leg_id
inner join split_delays as began on traces.source_id = began.leg_id
where leg.flight_date >= span_start()
