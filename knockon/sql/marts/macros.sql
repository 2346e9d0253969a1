-- The lateness that a node carries over from the one before it, by the setting buffers_absorb.
create macro carried_min(earlier, later, buffer) as case
    when earlier = 0 or later = 0 then 0
    when getvariable('buffers_absorb') = 'new_first' then least(earlier, later)
    when getvariable('buffers_absorb') = 'inherited_first' then clamp(earlier - buffer, 0, later)
    else earlier * later / greatest(later + buffer, earlier)
end;

create macro exact(value) as value::decimal(18, 6);
