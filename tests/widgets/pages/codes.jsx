import { OTPInput } from "input-otp";
import Boxes from "react-otp-input";
import { Posted, render } from "./react";

const slots = ({ slots }) => <div style={{ display: "flex" }}>{slots.map(({ char }, key) => <div key={key} style={{ width: 30, height: 30, border: "1px solid" }}>{char}</div>)}</div>;
render(
  <Posted name="boxes" initial="99">{(value, set) => <Boxes value={value} onChange={set} numInputs={6} renderInput={(props) => <input {...props} />} />}</Posted>,
  <Posted name="slots" initial="99">{(value, set) => <OTPInput aria-label="Code" value={value} onChange={set} maxLength={6} render={slots} />}</Posted>,
);
