import { Controller, useForm } from "react-hook-form";
import { mount } from "./react";

// "Seats" goes back to 1, on losing the focus, if it is over 9.
function Booking() {
  const { register, control, handleSubmit } = useForm({ defaultValues: { name: "old", seats: "1" } });
  const seats = ({ field }) => <input aria-label="Seats" {...field} onBlur={() => field.value > 9 && field.onChange("1")} />;
  return (
    <form onSubmit={handleSubmit((values) => fetch("/save", { method: "POST", body: new URLSearchParams(values) }))}>
      <input aria-label="Name" {...register("name")} />
      <Controller name="seats" control={control} render={seats} />
      <button>Save</button>
    </form>
  );
}
mount(<Booking />);
