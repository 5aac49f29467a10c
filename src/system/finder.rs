//! What macOS asks of an app by events: to open files, and to quit.
//!
//! Left to itself, it would drop the files, and end the process without a word, even during an export.
#![allow(unsafe_code, reason = "Objective-C's calls are not checked")]

use std::cell::OnceCell;
use std::path::PathBuf;

use objc2::rc::Retained;
use objc2::runtime::{AnyObject, NSObject};
use objc2::{AnyThread, class, define_class, msg_send, sel};
use objc2_foundation::{NSURL, ns_string};

use super::desktop_events::{DesktopEvent, post};

const CORE_EVENTS: u32 = u32::from_be_bytes(*b"aevt");
const OPEN_DOCUMENTS: u32 = u32::from_be_bytes(*b"odoc");
const QUIT: u32 = u32::from_be_bytes(*b"quit");
const DIRECT_OBJECT: u32 = u32::from_be_bytes(*b"----");

define_class!(
    // SAFETY: NSObject asks nothing of a subclass, and this one has no `Drop`.
    #[unsafe(super(NSObject))]
    #[name = "TilewrightEvents"]
    struct Handler;

    impl Handler {
        /// AppKit has just set its own handlers, and has yet to deliver the files of the launch.
        #[unsafe(method(willLaunch:))]
        fn will_launch(&self, _: &AnyObject) {
            for (event, method) in [(OPEN_DOCUMENTS, sel!(open:reply:)), (QUIT, sel!(quit:reply:))] {
                // SAFETY: both methods take an event and its reply, and the handler is never freed.
                unsafe {
                    let manager: &AnyObject = msg_send![class!(NSAppleEventManager), sharedAppleEventManager];
                    let () = msg_send![
                        manager,
                        setEventHandler: self,
                        andSelector: method,
                        forEventClass: CORE_EVENTS,
                        andEventID: event
                    ];
                }
            }
        }

        #[unsafe(method(open:reply:))]
        fn open(&self, event: &AnyObject, _: Option<&AnyObject>) {
            // SAFETY: it is an Apple event.
            post(DesktopEvent::Open(unsafe { paths_in(event) }));
        }

        #[unsafe(method(quit:reply:))]
        fn quit(&self, _: &AnyObject, _: Option<&AnyObject>) {
            post(DesktopEvent::Quit);
        }

        #[unsafe(method(terminate:))]
        fn terminate(&self, _: Option<&AnyObject>) {
            post(DesktopEvent::Quit);
        }
    }
);

thread_local! {
    /// Nothing that is told of it keeps it alive.
    static HANDLER: OnceCell<Retained<Handler>> = const { OnceCell::new() };
}

fn handler() -> Retained<Handler> {
    // SAFETY: this is NSObject's own initialiser.
    let new = || unsafe { msg_send![Handler::alloc(), init] };
    HANDLER.with(|handler| handler.get_or_init(new).clone())
}

/// Call it on the main thread, before the event loop runs.
pub(crate) fn listen() {
    // SAFETY: the method takes a notification, and the handler is never freed.
    unsafe {
        let centre: &AnyObject = msg_send![class!(NSNotificationCenter), defaultCenter];
        let () = msg_send![
            centre,
            addObserver: &*handler(),
            selector: sel!(willLaunch:),
            name: ns_string!("NSApplicationWillFinishLaunchingNotification"),
            object: None::<&AnyObject>
        ];
    }
}

/// Makes the Quit of winit's menu, and with it Cmd+Q, come to us. Call it on the main thread.
pub(crate) fn take_over_quit() -> Option<()> {
    // SAFETY: these are the methods of NSApplication, NSMenu and NSMenuItem with their own types. winit's
    // menu bar has one menu, and the other index is one that the menu gave.
    unsafe {
        let app: &AnyObject = msg_send![class!(NSApplication), sharedApplication];
        let bar: Option<&AnyObject> = msg_send![app, mainMenu];
        let first: Option<&AnyObject> = msg_send![bar?, itemAtIndex: 0isize];
        let menu: Option<&AnyObject> = msg_send![first?, submenu];
        let index: isize =
            msg_send![menu?, indexOfItemWithTarget: None::<&AnyObject>, andAction: sel!(terminate:)];
        let quit: Option<&AnyObject> = msg_send![menu.filter(|_| index >= 0)?, itemAtIndex: index];
        let () = msg_send![quit?, setTarget: &*handler()];
    }
    Some(())
}

/// # Safety
/// `event` must be an `NSAppleEventDescriptor`.
unsafe fn paths_in(event: &AnyObject) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    // SAFETY: these are that class's methods with their own types. Its lists count from 1.
    unsafe {
        let list: Option<&AnyObject> = msg_send![event, paramDescriptorForKeyword: DIRECT_OBJECT];
        let Some(list) = list else { return paths };
        let count: isize = msg_send![list, numberOfItems];
        for index in 1..=count.max(1) {
            // A single file need not be in a list.
            let item: Option<&AnyObject> = msg_send![list, descriptorAtIndex: index];
            let address: Option<&NSURL> = msg_send![item.unwrap_or(list), fileURLValue];
            paths.extend(address.and_then(NSURL::to_file_path));
        }
    }
    paths
}
