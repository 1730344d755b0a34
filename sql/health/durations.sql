select * from marts.durations
