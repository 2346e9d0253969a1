-- A live forecast's outlook, with each hour on its airport's clock, and the worst that the TAF says of it.
-- Reads: airport_hours, time_zones, waiting_flights
with forecasts as (
    select
        origin as airport,
        date_trunc('hour', sched_dep_utc) as hour_utc,
        case
            when max(origin_taf_thunder) > 0 then 'thunder'
            when max(origin_taf_freezing_rain) > 0 then 'freezing rain'
            when max(origin_taf_snow) > 0 then 'snow'
            when max(origin_taf_gust_ms) >= 15 then 'wind'
            when is_low_visibility(min(origin_taf_visibility_km)) or min(origin_taf_ceiling_m) < 300
                then 'fog or low cloud'
            when max(origin_taf_precipitation) > 0 then 'rain'
            when max(origin_taf_severity) is not null then 'fair'
        end as forecast_weather
    from waiting_flights
    group by all
)

select
    airport_hours.*,
    utc_to_local(time_zones.time_zone, hour_utc) as hour_local,
    forecasts.forecast_weather
from airport_hours
left join forecasts using (airport, hour_utc)
left join time_zones on airport = time_zones.code
order by airport, hour_utc
