;
; Call anim_start to show the first frame, and anim_next for each further one, just after an interrupt.
; Both return in BC the fiftieths of a second until the next call is due, and use AF, AF', DE, HL and IX.
{% if interlace %}
; That is always 1, since the screens swap at every call.
{% endif %}
{% if once %}
; After the last frame, anim_next returns 0.
{% endif %}
;
; Keep this code and the stack between 24576 and 49151. Both routines return with bank anim_home paged in.
; An interrupt routine that pages must put back the value in anim_port.
{% if pages %}
; The ROM is paged out during a call, so interrupts must be off or in mode 2.
{% endif %}
;
; Load these files first:
{% for line in files %}
;   {{ line }}
{% endfor %}

anim_frames     equ {{ frames }}
anim_home       equ 0

anim_start:     xor a
                ld (anim_shown),a
{% if two_screens %}
                ld a,7
                call anim_page
{% if second == "delta" %}
                ld hl,anim_data
                ld de,49152
                call zx0
                ld de,49152
                call {{ dialect }}_draw
{% else %}
                ld hl,anim_data+{{ second }}
                ld de,49152
                call zx0
{% endif %}
{% endif %}
                ld hl,anim_data
                ld de,16384
                call zx0
                ld hl,anim_table
                call anim_fetch
{% if interlace %}
                jr anim_show

anim_next:      ld hl,(anim_hold)
                dec hl
                ld a,h
                or l
                jr z,anim_show
                ld (anim_hold),hl
                ld a,(anim_shown)
                xor 8
                ld (anim_shown),a
                jr anim_leave
anim_show:      ld bc,(anim_ticks)
{% else %}

anim_next:      ld bc,(anim_ticks)
{% endif %}
                ld a,b
                or c
                ret z
                ld (anim_hold),bc
                ld a,(anim_flags)
                and 8
                ld (anim_shown),a
                call anim_select
                ld de,16384
                ld hl,anim_flags
                bit 4,(hl)
                jr z,anim_draw
                ld a,7
                call anim_page
                ld d,192
anim_draw:      ld hl,(anim_delta)
                ld a,h
                or l
                call nz,{{ dialect }}_draw
                ld hl,(anim_following)
                ld a,(anim_flags)
                rla
                jr nc,anim_ahead
                ld hl,{{ "anim_ending" if once else "anim_table" }}
anim_ahead:     call anim_fetch
anim_leave:
{% if pages %}
                ld a,64                 ; the MB-02+'s own BASIC
                out (23),a
{% endif %}
                ld a,anim_home
                call anim_page
                ld bc,{{ "1" if interlace else "(anim_hold)" }}
                ret

; Takes the row of the table at HL, and brings its delta into sight, ready for the next call.

anim_fetch:     ld de,anim_flags
                ld bc,6
                ldir
                ld (anim_following),hl
{% if buffer %}
                ld a,(anim_flags)
                and 96
                ret z
{% if history %}
                cp 96
                call z,anim_keep
{% endif %}
                call anim_select
                ld hl,(anim_delta)
                ld de,anim_buffer
                ld (anim_delta),de
                ld a,(anim_flags)
                and 64
                jr z,anim_copy
                call zx0
{% if history %}
                ld (anim_end),de
{% endif %}
                ret
anim_copy:      ld c,(hl)
                inc hl
                ld b,(hl)
                inc hl
                ldir
{% endif %}
                ret

anim_select:    ld a,(anim_extra)
{% if pages %}
                out (23),a
                xor a
{% endif %}
                ld b,a
                ld a,(anim_flags)
                and 7
                or b
anim_page:      or 16                   ; the 48K ROM
                ld hl,anim_shown
                or (hl)
                ld (anim_port),a
                ld bc,32765
                out (c),a
                ret

anim_port:      defb 16
anim_shown:     defb 0                  ; 8 while bank 7's screen is shown
anim_hold:      defw 0
anim_following: defw 0
anim_flags:     defb 0                  ; the row that is ready
anim_ticks:     defw 0
anim_delta:     defw 0
anim_extra:     defb 0

; The paging table. A row holds flags; the ticks until the next row; the address of the delta to draw (0: none);
; and {{ "the value for the MB-02+'s port" if pages else "the high bits of the bank, as port 7FFD takes them" }}.
; Flags:  bits 0-2 the delta's bank      3 show bank 7's screen   4 draw on bank 7's screen
;         5 copy the delta to the buffer first (it starts with its length)   6 unpack it there   7 the last row
;         5 and 6 together: unpack it with the delta before as its prefix

anim_table:
{% for cue in cues %}
                defb {{ cue.flags }}
                defw {{ cue.hold }},{{ cue.address }}
                defb {{ cue.extra }}
{% endfor %}
{% if once %}
anim_ending:    defb 0,0,0,0,0,0
{% endif %}

{{ players }}
{% include "buffer.asm" %}
