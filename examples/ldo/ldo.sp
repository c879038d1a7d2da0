* 1.8 V low-dropout regulator. The benches close the loop from fb to sense.
.subckt ldo vin vout ref fb sense vss
Ibias vin bias dc 5u
M0 bias bias vss vss nfet_03v3 w=4u l=1u
M5 tail bias vss vss nfet_03v3 w=4u l=1u m=2
M1 left sense tail vss nfet_03v3 w=8u l=1u m=2
M2 gate ref tail vss nfet_03v3 w=8u l=1u m=2
M3 left left vin vin pfet_03v3 w=4u l=1u
M4 gate left vin vin pfet_03v3 w=4u l=1u
Mpass vout gate vin vin pfet_03v3 w=9u l=0.4u m=100
Rz gate zero 5k
Cc zero vout 2p
Rtop vout fb 60k
Rbottom fb vss 120k
.ends
