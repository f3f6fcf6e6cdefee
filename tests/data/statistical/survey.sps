* PSPP 1.6.2 made survey.sav and survey.por from this syntax, and printed the values that the tests expect.
DATA LIST LIST /note (A300) town (A12) x y sex agree ends w.
BEGIN DATA
a north 412 301 1 1 1 1
b south 388 195 2 2 2 9
c none 655 288 1 3 3 2
d north 240 210 2 1 5 1
e south 931 402 1 2 4 1
f north 720 260 2 3 5 12
g south 150 95 1 1 1 3
h north 566 330 2 2 2 1
i south 99 100 9 3 3 2
j north 99 120 1 1 3 2
k south -8 130 2 2 4 1
END DATA.
VARIABLE LABELS x 'Income' /town 'Where they live'.
MISSING VALUES x (-9 THRU -1, 99) /sex (9) /town ('none').
VALUE LABELS x 99 'Refused' /sex 1 'Male' 2 'Female' 9 'Unknown' /agree 1 'No' 2 'Perhaps' 3 'Yes'
  /ends 1 'Never' 5 'Always'.
VARIABLE LEVEL sex ends (NOMINAL) /agree (ORDINAL).
WEIGHT BY w.
SAVE OUTFILE='survey.sav'.
EXPORT OUTFILE='survey.por' /DROP=note.
REGRESSION /VARIABLES=x /DEPENDENT=y.
