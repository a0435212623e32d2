import { ToastContainer, toast } from "react-toastify";
import { mount } from "./react.jsx";

async function save() {
  await fetch("/save", { method: "POST" });
  document.querySelector("p").textContent = "Request sent";
  const id = toast.error("Card was declined", { autoClose: false });
  setTimeout(() => toast.dismiss(id), 50);
}
const Instant = ({ children, isIn, done, nodeRef }) => (isIn || setTimeout(done), children);
mount(<><button onClick={save}>Save</button><p /><ToastContainer transition={Instant} /></>);
