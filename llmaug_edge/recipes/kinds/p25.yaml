title: P25 two-way radio
source: TIA-102.BAAA and TIA-102.BBAC
freq_hz: [136M..174M, 380M..520M, 764M..941M]
bandwidth_hz: 4.5k..12.5k
symbol_rate_hz: 4800
levels: 4
pulse_shape: rc
roll_off: 0.2
sync: 0x5575f5ff77ff
frame_symbols: [180, 360, 864]
forms:
  - {form: c4fm, family: fsk, deviation_hz: 1800}
  - {form: cqpsk, family: psk, phase_code: rotating, roll_off: 0.2..1}
  - form: phase 2
    family: psk
    symbol_rate_hz: 6000
    phase_code: rotating
    roll_off: 0.2..1
    sync: 0x575d57f7ff
    frame_symbols: 360
