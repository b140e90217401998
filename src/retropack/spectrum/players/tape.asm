; Loads an animation from tape and plays it by a script, on a 48K or a 128K Spectrum.
; pentagon512.asm and mb02.asm assemble it for those machines.
; Part of retropack. Use, change and ship this routine freely, with no conditions and no credit needed.
;
; retropack fills in the table of blocks and the settings, and appends a delta player and the script. Of the
; extras after the unpacker it keeps only as many as the tape needs, and patches in the jumps to them.
;
; A block, 7 bytes:  port 7FFD's value (0 ends the table); the address and the length to load (0: nothing);
;                    the address to unpack that to (0: nowhere)
; A step, 5 bytes:   flags; the interrupts until the next step; the address of the delta to draw (0: none)
; Flags:  bits 0-2 the delta's bank      3 show bank 7's screen   4 draw on bank 7's screen
;         5 copy the delta to the buffer first (it starts with its length)   6 unpack it there   7 the last step
;         5 and 6 together: unpack it with the delta before as its prefix
; On the large machines a step has a sixth byte: the Pentagon's high bank bits, or the value for the MB-02+'s port.
; The MB-02+ has that byte after each block too.

                if ! defined FOR_BOARD
PENTAGON        equ 0
MB02            equ 0
                endif
LARGE           equ PENTAGON|MB02
LD_BYTES        equ 1366                ; the ROM's loader
BANKM           equ 23388               ; BASIC's copy of the paging port
PORT            equ 32765
ROM             equ 16                  ; the port's bit for the 48K ROM
PROBE           equ ROM+1+127*PENTAGON  ; a bank that a smaller machine lacks
MB_PORT         equ 23
MB_BASIC        equ 64                  ; the MB-02+'s page 0, which stands in for the ROM

                org 32768

; The loader. The interrupt vectors overwrite it, and its table, once it is done.

start:          di
                ld a,(banked)
                or a
                jr z,load
                ld hl,49152             ; without banks, the second write replaces the first
                ld a,PROBE
                call load_page
                ld (hl),a
                ld a,ROM
                call load_page
                ld (hl),a
                ld a,PROBE
                call load_page
                cp (hl)
                if MB02
                jr nz,too_small
                ld a,MB_BASIC+32+2      ; page 2, writable: without the interface, the ROM keeps its byte
                out (MB_PORT),a
                ld h,l
                ld a,(hl)
                cpl
                ld (hl),a
                cp (hl)
                ld a,MB_BASIC
                out (MB_PORT),a
too_small:
                endif
                jr z,load
                ei
                rst 8
                defb 3                  ; 4 Out of memory

load:           ld hl,blocks
load_next:      ld a,(hl)
                inc hl
                or a
                jp z,play
                call load_page
                ld c,(hl)
                inc hl
                ld b,(hl)
                inc hl
                ld e,(hl)
                inc hl
                ld d,(hl)
                inc hl
                push hl
                push bc
                push bc
                pop ix
                ld a,d
                or e
                ld a,255                ; a data block, with no header to print over the picture
                scf
                call nz,LD_BYTES
                di
                pop bc
                pop hl
                jr nc,load_failed
                ld e,(hl)
                inc hl
                ld d,(hl)
                inc hl
                if MB02
                ld a,(hl)
                inc hl
                out (MB_PORT),a
                xor MB_BASIC
                or d
                or e
                push hl
                ld h,b
                ld l,c
                call nz,load_move
                ld a,MB_BASIC
                out (MB_PORT),a
                else
                push hl
                ld h,b
                ld l,c
                ld a,d
                or e
                call nz,zx0
                endif
                pop hl
                jr load_next

load_failed:    ld a,ROM
                call load_page
                ei
                rst 8
                defb 26                 ; R Tape loading error

load_page:      ld (BANKM),a
                ld bc,PORT
                out (c),a
                ret

                if MB02
load_move:      ld a,d                  ; a page's block is unpacked into it, or else copied to its address 1
                or e
                jp nz,zx0
                inc e
                ld bc,16383
                ldir
                ret
                endif

                if ! LARGE
blocks:                                 ; room for 16 and the end
                endif
                defs 33025-$

; Settings

banked:         defb 0                  ; 1 if the tape needs a 128K
looping:        defb 0
flicker:        defb 0                  ; 8 to swap screens at every interrupt
shown:          defb 0                  ; 8 while bank 7's screen is shown
script:         defw 0
buffer:         defw 0

; State

bank:           defb ROM
hold:           defw 1                  ; interrupts until the next step is due
next_hold:      defw 0                  ; not 0 while a step is ready and waiting for its interrupt
next_shown:     defb 0

; Interrupt mode 2 spares the time of the ROM's routine, and lets screens swap even while a frame is drawn.
; The stack moves here too, where the screen does not slow it.

play:           ld hl,32768
                ld de,32769
                ld bc,256
                ld (hl),129             ; every vector leads to 33153
                ldir
                ld a,i
                push af
                push iy
                ld (basic_stack),sp
                ld sp,tick
                ld a,128
                ld i,a
                im 2
play_go:        ei
                jp again

finish:         di
                ld sp,(basic_stack)
                pop iy
                pop af
                ld i,a
                im 1
                if MB02
                ld a,MB_BASIC
                out (MB_PORT),a
                endif
                ld a,ROM
                ld (BANKM),a
                ld bc,PORT
                out (c),a
                ei
                ret

basic_stack:    defw 0
                defs 33153-$            ; the stack

tick:           push af
                push bc
                push hl
                ld hl,(hold)
                dec hl
                ld a,h
                or l
                jr nz,tick_hold
                ld hl,(next_hold)
                ld a,h
                or l
                jr z,tick_late          ; the next step is not ready: try again next time
                ld (hold),hl
                ld hl,0
                ld (next_hold),hl
                ld a,(next_shown)
                jr tick_show
tick_hold:      ld (hold),hl
tick_late:      ld a,(flicker)
                ld hl,shown
                xor (hl)
tick_show:      ld (shown),a
                ld hl,bank
                or (hl)
                ld bc,PORT
                out (c),a
tick_end:       pop hl
                pop bc
                pop af
                ei
                ret

; A delta is fetched before its interrupt, and drawn after it.

again:          ld iy,(script)
step:
                if MB02
                ld a,(iy+5)
                out (MB_PORT),a
                endif
                ld a,(iy+0)
                and 7
                if PENTAGON
                or (iy+5)
                endif
                call page
                ld l,(iy+3)
                ld h,(iy+4)
                ld de,(buffer)
                bit 6,(iy+0)
                jr nz,step_unpack
                bit 5,(iy+0)
                jr z,step_aim
                ld c,(hl)
                inc hl
                ld b,(hl)
                inc hl
                ldir
                jr step_buffered
step_unpack:    call zx0
step_buffered:  ld hl,(buffer)
step_aim:       push hl
                ld de,16384
                bit 4,(iy+0)
                jr z,step_ready
                ld a,7
                call page
                ld d,192
step_ready:     ld a,(iy+0)
                and 8
                ld (next_shown),a
                ld l,(iy+1)
                ld h,(iy+2)
                ld (next_hold),hl
step_wait:      ld hl,(next_hold)       ; no HALT: the interrupt could come between the test and it
                ld a,h
                or l
                jr nz,step_wait
                pop hl
                or h
                if MB02
                or l                    ; only in a page can a delta start below 256
                endif
draw:           call nz,0               ; the delta player
drawn:          bit 7,(iy+0)
                ld de,5+LARGE
                add iy,de
                jr z,step
                ld a,(looping)
                or a
                jr nz,again
ended:          jp finish

; Pages in bank A. Turning interrupts off could lose one, so it writes again if the screens swapped meanwhile.

page:           or ROM
                ld (bank),a
                ld hl,shown
                ld bc,PORT
page_write:     ld a,(bank)
                or (hl)
                out (c),a
                xor (hl)
                and 8
                jr nz,page_write
                ret

                include "zx0.asm"

                if LARGE
blocks:         defs 44*8+1
                endif

; The extras. This one takes the place of the call of zx0. It moves the last delta to just below the buffer.

history:        bit 5,(iy+0)
                jr z,history_unpack
                push hl
                ld hl,(history_end)
                or a
                sbc hl,de
                ld b,h
                ld c,l
                add hl,de
                dec hl
                dec de
                lddr
                pop hl
                ld de,(buffer)
history_unpack: call zx0
                ld (history_end),de
                ret

history_end:    defw 0

                include "music.asm"

extras_end:
