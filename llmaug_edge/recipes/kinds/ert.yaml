title: Itron ERT utility meters
source: The standard consumption message, as rtl_433 reads it
freq_hz: 910M..920M
family: ook
symbol_rate_hz: 32768
line_code: manchester
sync: 0b101010101001011001100110010110100101010101
bits: 75
repeats: 1
