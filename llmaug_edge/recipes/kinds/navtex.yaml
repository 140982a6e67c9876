title: NAVTEX and SITOR-B maritime text
source: ITU-R M.540 and M.625
freq_hz: [490k, 518k, 4209.5k]
family: fsk
bandwidth_hz: 200..400
symbol_rate_hz: 100
levels: 2
deviation_hz: 85
