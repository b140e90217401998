;
; Call anim_start to set mode 4 and the palette and draw the first frame, and anim_next for each further one.
; Both return in BC the fiftieths of a second until the next call is due, and use AF, AF', DE, HL and IX.
{% if once %}
; After the last frame, anim_next returns 0.
{% endif %}
;
; Load the binary from the start of page anim_page on: from BASIC, LOAD ... CODE {{ 16384 * (pages[0] + 1) }}.
; It reaches into page {{ pages[-1] }}. Keep this code at 32768 or above.
; The player lives in the 8K behind the screen, so call anim_start again after another animation has used them.
; Interrupts are off during a call. The paging and the interrupts are put back as they were.
; The ROM's interrupt routine restores BASIC's palette, so use a routine of your own.

anim_frames     equ {{ frames }}
anim_page       equ {{ pages[0] }}
anim_screen     equ {{ screen }}                  ; an even page; the screen takes it and the next
anim_spare      equ 24576               ; the 8K behind the screen, while its pages are at address 0

anim_start:     ld hl,anim_palette+15
                ld bc,16*256+248
                otdr
                ld a,96+anim_screen     ; mode 4
                out (252),a
                ld hl,anim_install
                ld (anim_enter+1),hl
                ld hl,anim_table
                ld ix,anim_spare+zx0-anim_away
                jr anim_show

anim_next:      ld hl,(anim_following)
                ld ix,anim_spare+{{ dialect }}_draw-anim_away
anim_show:      ld c,(hl)
                inc hl
                ld b,(hl)
                inc hl
                ld a,b
                or c
{% if once %}
                ret z
{% else %}
                jr nz,anim_draw
                ld hl,anim_table+5
                jr anim_show
{% endif %}
anim_draw:      push bc
                ld b,(hl)
                inc hl
                ld e,(hl)
                inc hl
                ld d,(hl)
                inc hl
                ld (anim_following),hl
                ld a,i                  ; P/V = whether interrupts are on
                jp pe,anim_off
                ld a,i                  ; asked twice, since an interrupt just then makes a Z80 say no
anim_off:       push af
                di
                in a,(250)
                ld (anim_low),a
                ld (anim_stack),sp
                and 64
                or 32+anim_screen       ; the screen in place of the ROM
                out (250),a
                ld sp,32768
                ld a,b
                ex de,hl
anim_enter:     jp anim_install

anim_install:   push hl
                ld hl,anim_spare
                ld (anim_enter+1),hl
                ex de,hl
                ld hl,anim_away
                ld bc,anim_away_end-anim_away
                ldir
                pop hl
                jp anim_spare

anim_back:      ld a,(anim_low)
                out (250),a
                ld sp,(anim_stack)
                pop af
                pop bc
                ret po
                ei
                ret

anim_low:       defb 0
anim_stack:     defw 0
anim_following: defw 0
anim_palette:   defb {{ palette | join(",") }}

; A row holds the ticks until the next row, then the page and the address of a frame's data. Ticks of 0 end the table.

anim_table:
{% for hold, page, address in rows %}
                defw {{ hold }}
                defb anim_page+{{ page }}
                defw {{ address }}
{% endfor %}
                defw 0

; The screen fills one half of the memory and the data the other, so from here on the code runs from a copy behind the
; screen. A = the data's page, HL = its address, IX = the routine to call.

anim_away:      ld b,a
                in a,(251)
                push af
                and 224
                or b
                out (251),a
                ld de,0
                call anim_spare+anim_jump-anim_away
                pop af
                out (251),a
                jp anim_back
anim_jump:      jp (ix)

{{ players }}
anim_away_end:
