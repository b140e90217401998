;
; Call anim_start to draw the first frame, and anim_next for each further one.
; Both return in BC the fiftieths of a second until the next call is due, and use AF, AF', DE, HL and IX.
{% if once %}
; After the last frame, anim_next returns 0.
{% endif %}

anim_frames     equ {{ delays | length }}
anim_screen     equ {{ screen }}

anim_start:     ld hl,anim_data
                ld de,anim_screen
                call zx0
                ld (anim_delta),hl
                ld hl,anim_delays
                jr anim_delay

anim_next:      ld hl,(anim_timing)
                ld a,(hl)
                inc hl
                or (hl)                 ; the delays end with 0
{% if once %}
                ld bc,0
                ret z
{% else %}
                jr nz,anim_draw
                call anim_draw          ; the last delta leads back to the first frame
                ld hl,anim_data+{{ offsets[1] }}
                ld (anim_delta),hl
                ld hl,anim_delays
                jr anim_delay
{% endif %}
anim_draw:
{% if history %}
                call anim_keep
{% endif %}
                ld hl,(anim_delta)
{% if buffer %}
                ld de,anim_buffer
                call zx0
                ld (anim_delta),hl
{% if history %}
                ld (anim_end),de
{% endif %}
                ld hl,anim_buffer
                ld de,anim_screen
                call {{ dialect }}_draw
{% else %}
                ld de,anim_screen
                call {{ dialect }}_draw
                ld (anim_delta),bc
{% endif %}
                ld hl,(anim_timing)
anim_delay:     ld c,(hl)
                inc hl
                ld b,(hl)
                inc hl
                ld (anim_timing),hl
                ret

anim_delta:     defw 0
anim_timing:    defw 0
anim_delays:
{% for row in (delays + [0]) | batch(16) %}
                defw {{ row | join(",") }}
{% endfor %}

{{ players }}
{% include "buffer.asm" %}
; The frames start at these offsets:
{% for row in offsets | batch(16) %}
; {{ row | join(",") }}
{% endfor %}
