<?xml version="1.0"?>
<Batch xmlns="urn:shop" xmlns:t="urn:tax">
  <!-- second -->
  <Order id="2"><t:Code>a</t:Code><Code>z</Code><Prop name="hue" value="red"/><Line><Qty>1</Qty></Line><Line><Qty>3</Qty></Line><Line><Qty>3</Qty></Line><Line><Qty>2</Qty></Line></Order>
  <!-- first -->
  <Order id="1"><t:Code>b</t:Code><Code>y</Code><Prop name="size" value="9"/><Prop name="hue" value="blue"/></Order>
  <Order id="3"><t:Code>b</t:Code><Code>x</Code><Prop name="hue" value="amber"/></Order>
</Batch>
