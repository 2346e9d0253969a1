-- The long waits on the ground. BTS also lists those at a diversion's airport, which knockon does not read.
-- Reads: flights
with waits as (
    select
        flight_date,
        carrier,
        flight_number,
        origin,
        dest,
        unnest(['taxi_out', 'gate_return', 'taxi_in']) as stage,
        unnest([origin, origin, dest]) as airport,
        unnest([taxi_out_min, gate_return_longest_min, taxi_in_min]) as tarmac_min
    from flights
    where greatest(taxi_out_min, gate_return_longest_min, taxi_in_min) > tarmac_delay_min()
)

select *
from waits
where tarmac_min > tarmac_delay_min()
