-- The cleaned flights, with those that the clustering found unusual marked.
-- Reads: cleaned_flights, noise_cells
select
    cleaned_flights.*,
    not cleaned_flights.is_cancelled and noise_cells.delay_cell is not null as is_anomaly
from cleaned_flights
left join noise_cells using (delay_cell, en_route_cell, schedule_cell)
