// Reports the address after Back or Forward. The server cannot tell those from a click that was sent
// just before the address changed.
export default function mount({ setTriggerValue }) {
  const report = () => setTriggerValue("visited", Object.fromEntries(new URLSearchParams(location.search)));
  addEventListener("popstate", report);
  return () => removeEventListener("popstate", report);
}
