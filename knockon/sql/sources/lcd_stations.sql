-- Each station in each LCD file: where it is, its units, and any problem that makes it unsafe to read. No column
-- names the units, but pressure tells them. Without pressure there are three other signs: only metric temperatures have
-- tenths, visibility is reported up to 10 miles or 16 km, and version 2's bulk files are metric.
-- Reads: files, lcd_values
with evidence as (
    select
        file,
        station,
        list(distinct date_trunc('month', local_time)) as first_days,
        median(latitude) as latitude,
        median(longitude) as longitude,
        mode(icao) as icao,
        avg(is_metric::integer) as metric_share,
        count(*) filter (visibility = 10) as at_ten_miles,
        count(*) filter (visibility between 16 and 16.15) as at_sixteen_km,
        bool_or(temperature != round(temperature)) as has_tenths,
        min(unreadable_stamp) as unreadable_stamp,
        count(*) > 1 and bool_and(local_time::time = time '00:00') as has_no_times,
        histogram(minute(local_time)) as minutes
    from lcd_values
    group by file, station
),

with_units as (
    select
        *,
        case
            when metric_share is not null then metric_share > 0.5
            when has_tenths or at_sixteen_km > at_ten_miles then true
            when contains(name, 'LCD_' || station || '_') then true
            when at_ten_miles > 0 then false
        end as is_metric
    from evidence
    inner join files using (file)
)

select
    file,
    station,
    list_sort(list_transform(first_days, lambda day: strftime(day, '%Y-%m'))) as months,
    latitude,
    longitude,
    icao,
    is_metric,
    -- The commonest minute past the hour, the later one if two tie: routine reports come shortly before the hour.
    list_max(list_zip(map_values(minutes), map_keys(minutes)))[2] as routine_minute,
    case
        when unreadable_stamp is not null
            then 'the DATE ''' || unreadable_stamp || ''' is not a date and time in local standard time'
        when has_no_times then 'DATE has lost its times of day: export the file again'
        when regexp_matches(station, '^\d[.,]?\d*E\+?\d+$')
            then 'a spreadsheet rounded the STATION id: export the file again'
        when is_metric is null then 'the units cannot be told: it lacks the column HourlyStationPressure or its values'
        when metric_share between 0.02 and 0.98
            then 'pressure is partly in inches and partly in hPa: split the file by units'
        when metric_share > 0.5 and at_sixteen_km = 0 and at_ten_miles > 24 and icao like 'K%'
            then 'pressure is in hPa but HourlyVisibility is in miles: the units are mixed'
        when not is_metric and at_sixteen_km > at_ten_miles
            then 'pressure is in inches but HourlyVisibility is in km: the units are mixed'
    end as problem
from with_units
