<?xml version="1.0" encoding="UTF-8"?>
<Orders>
  <Order id="1041">
    <Customer>Moss &amp; Fern</Customer>
    <Total>96.00</Total>
    <Line><Qty>2</Qty><Sku>POT-30</Sku></Line>
    <Line><Qty>12</Qty><Sku>SEED-7</Sku></Line>
  </Order>
  <!-- rush -->
  <Order id="1042">
    <Customer>Alder Works</Customer>
    <Total>87.50</Total>
    <Line><Qty>5</Qty><Sku>NUT-8</Sku></Line>
    <Line><Qty>5</Qty><Sku>BOLT-8</Sku></Line>
  </Order>
  <Order id="1043">
    <Customer>Alder Works</Customer>
    <Total>1250.00</Total>
    <Line><Qty>1</Qty><Sku>VICE-2</Sku></Line>
    <Line><Qty>40</Qty><Sku>BOLT-8</Sku></Line>
    <Line><Qty>9</Qty><Sku>FILE-3</Sku></Line>
    <Line><Qty>100</Qty><Sku>NUT-8</Sku></Line>
  </Order>
</Orders>
