-- What became of each leg, in the order of legs, as far as that was known when the model's data ended. A leg whose
-- outcome came after the end of the training days' data belongs to the validation days.
-- Reads: legs
-- Variables: train_until, validate_until
with timed as (
    select
        *,
        data_end(getvariable('train_until')) as training_end,
        data_end(getvariable('validate_until')) as validation_end,
        -- Using an outcome also reveals that the flight was not cancelled, so it must wait until that is known too.
        cancellation_known_at(sched_dep, dep) as known_at,
        greatest(arr, known_at) as arrival_known_at
    from legs
)

select
    flight_id(flight_date, carrier, flight_number, origin, dest) as flight_id,
    known_at <= validation_end as is_known,
    cancelled_at is not null as is_cancelled,
    if(is_cancelled, null, dep - sched_dep) as delay_min,
    if(is_diverted or arrival_known_at > validation_end, null, arr - sched_arr - delay_min) as lost_min,
    flight_date > getvariable('train_until') or known_at > training_end as is_validation,
    is_validation or arrival_known_at > training_end as is_arrival_validation
from timed
