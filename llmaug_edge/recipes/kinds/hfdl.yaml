title: HFDL aircraft data link
source: ICAO Annex 10, volume III, and ARINC 635
freq_hz: 2.8M..22M
family: psk
bandwidth_hz: 1.6k..2.8k
symbol_rate_hz: 1800
levels: [2, 4, 8]
pulse_shape: rrc
roll_off: 0.31
sync_levels: 2
burst_s: [2.34, 4.74]
forms:
  - {form: preamble, carrier_symbols: 448, sync: '{127}5bbc745703d98939f208d536942c32fe'}
  - {form: data, sync: 0b000100110101111, frame_symbols: 45}  # The probe that trains the equaliser.
