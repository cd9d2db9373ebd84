//! Jobs that drop nothing, for any bytes at all. The fuzz targets choose among them, and the tests try each one.

pub const CSV: [&str; 8] = [
    "--by k;n(desc,optional)",
    "--skip 1 --footer 2 --by k(text)",
    "--delimiter ; --header --by #2(ignore-case)",
    "--delimiter , --type-column 1 --at H --by #2 --at H/D --optional --by #2(desc) --at H/D/S --optional --at T --optional",
    "--at .[k] --optional --with * --by n|k(text,optional)",
    "--sections --by k(extract='[a-z]+',invalid=null,default=b,optional)",
    "--quote none --by n(number,negative-if=[k!=a],invalid=null,optional)",
    "--delimiter , --type-column 1 --at H --with * --by D[-1]/#2(text,optional);D[#2=a]/#3(sum,optional)",
];

pub const JSON: [&str; 8] = [
    "--by k --at a --optional --by .",
    "--by #2(optional);p[t=x]/n(desc,optional) --at //v --optional --by .(text)",
    "--at //* --by //n(sum,optional);k(max,natural,optional)",
    "--at a/* --by a[1](optional);.(count)",
    "--at // --members --optional",
    "--at //a[k!=b] --optional --sections --by v[-1]|n(text,optional)",
    "--at a[n] --optional --with * --by .[k=a]/n(default=1,negative-if=[v],optional)",
    "--members --optional --sections --by #name(natural,split=.,desc)",
];

pub const XML: [&str; 8] = [
    "--by .(text)",
    "--at //a --by @k(optional);n(desc,optional)",
    "--ns q=urn:q --at r/q:a --optional --by p[@t=x]/n(optional) --at r/b --optional --by //n(sum)",
    "--comments stay --at */* --by k[2](optional);@k(count,optional)",
    "--at //* --optional --by #name(ignore-accents)",
    "--at //a --optional --with b|v --by @k|k(text,optional)",
    "--at r/*[@k] --optional --with * --sections --by v[-1](optional)",
    "--at r/a[@k!=b]/*[n] --optional --with none --by p[n/@k=x]/n(count,optional)",
];
