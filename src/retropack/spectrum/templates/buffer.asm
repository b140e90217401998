{% if history %}
; Moves the last delta to just below the buffer, where it is the prefix of the next one.

anim_keep:      ld hl,(anim_end)
                ld de,anim_buffer
                or a
                sbc hl,de
                ld b,h
                ld c,l
                add hl,de
                dec hl
                dec de
                lddr
                ret

anim_end:       defw anim_buffer+1
                defs {{ history }}
{% endif %}
{% if buffer %}
anim_buffer:    defs {{ buffer }}

{% endif %}
