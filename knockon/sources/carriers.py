"""Carriers' codes. BTS uses IATA's two characters, and flight plans and tracking feeds use ICAO's three letters."""

_PAIRS = """
    AAL:AA AAY:G4 ASA:AS ASH:YV ASQ:EV AWI:ZW CFS:EM COA:CO CPZ:CP DAL:DL EDV:9E ENY:MQ FFT:F9 GJS:G7 HAL:HA JBU:B6
    JIA:OH KAP:9K LOF:AX MXY:MX NKS:NK NWA:NW PDT:PT QXE:QX RPA:YX SCX:SY SIL:3M SKW:OO SWA:WN TRS:FL UAL:UA UCA:C5
    VRD:VX VXP:XP
"""
IATA_CODES = {pair[:3]: pair[4:] for pair in _PAIRS.split()}
# A code with a digit is known by name alone, or else the flight number X123 would be read as carrier X1's flight 23.
CODE_PATTERN = "|".join(["[A-Z]{2,3}", *(code for code in IATA_CODES.values() if not code.isalpha())])
